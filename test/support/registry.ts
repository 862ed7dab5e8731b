import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./programs.ts";

/** An npm registry on loopback that serves what is in our node_modules. */
export function serveDependencies() {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const url = new URL(request.url);
      const name = decodeURIComponent(url.pathname.slice(1)).replace(/\.tgz$/, "");
      const modules = join(ROOT, "node_modules");
      if (!existsSync(join(modules, name, "package.json"))) return new Response("{}", { status: 404 });
      if (url.pathname.endsWith(".tgz")) {
        const [parent, folder] = [join(modules, name, ".."), name.split("/").at(-1)];
        return new Response(Bun.spawn(["tar", "-cf", "-", "-C", parent, folder]).stdout);
      }
      const manifest = JSON.parse(readFileSync(join(modules, name, "package.json"), "utf8"));
      const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url.origin}/${name}.tgz` } } };
      return Response.json({ name, versions, "dist-tags": { latest: manifest.version } });
    },
  });
  return { url: server.url.href, [Symbol.dispose]: () => server.stop(true) };
}
