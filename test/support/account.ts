// A made-up ChatGPT account on loopback. With it, Codex is as a signed-in user has it: WebSockets, the bundled
// catalogue, code mode and rate limits.

const ACCOUNT = "acct-scripted";
const NEVER = 4_102_444_800;

/** Signs the rig's Codex in, and returns its config. */
export function signIn(rig) {
  const { model } = rig;
  const secure = model.listen(makeCertificates(rig));
  const catalogue = rig.sh(`'${rig.codex}' debug models --bundled`, rig.root);
  const account = {
    id: ACCOUNT,
    plan_type: "plus",
    workspace_backend_origin: secure,
    account_routing_override: "NO_CONSTRAINT",
  };
  // Only these Codex versions' default models use code mode.
  model.isCodeMode = /"tool_mode":\s*"code_mode_only"/.test(catalogue);
  model.routes["/models"] = () => new Response(catalogue);
  model.routes["/accounts/check"] = () => Response.json({ accounts: [account], default_account_id: ACCOUNT });
  rig.env.CODEX_CA_CERTIFICATE = `${rig.root}/authority.pem`;
  rig.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${model.origin}/oauth/token`;
  writeTokens(rig);
  return `chatgpt_base_url = "${model.origin}/backend-api/"
openai_base_url = "${model.origin}/backend-api/codex"
[analytics]
enabled = false
`;
}

/**
 * From now on the account's token is refused, and cannot be renewed. With `isPastItsDate`, Codex can tell from the token
 * itself that it has expired. Returns a function that signs in again.
 */
export function expireSignIn(rig, { isPastItsDate }) {
  const working = { ...rig.model.routes };
  const refused = () =>
    Response.json({ error: { code: "refresh_token_expired", message: "expired" } }, { status: 401 });
  rig.model.routes["/oauth/token"] = refused;
  rig.model.routes["/accounts/check"] = refused;
  if (isPastItsDate) writeTokens(rig, 1);
  return () => {
    rig.model.routes = working;
    writeTokens(rig);
  };
}

/** Makes the account's token due for a refresh, which the server answers with this refresh token. */
export function renewSignIn(rig, refreshToken) {
  const { tokens } = JSON.parse(rig.read(`${rig.codexHome}/auth.json`));
  rig.model.routes["/oauth/token"] = () => Response.json({ ...tokens, refresh_token: refreshToken });
  writeTokens(rig, 1);
}

function writeTokens(rig, exp = NEVER) {
  const claims = {
    email: "scripted@example.invalid",
    exp,
    "https://api.openai.com/auth": {
      chatgpt_plan_type: "plus",
      chatgpt_account_id: ACCOUNT,
      chatgpt_user_id: "user-scripted",
    },
  };
  const parts = [{ alg: "none" }, claims, "unsigned"].map((part) =>
    Buffer.from(JSON.stringify(part)).toString("base64url"),
  );
  const tokens = {
    id_token: parts.join("."),
    access_token: parts.join("."),
    refresh_token: "scripted",
    account_id: ACCOUNT,
  };
  const auth = { auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() };
  rig.write(`${rig.codexHome}/auth.json`, JSON.stringify(auth));
}

/** Codex sends its requests to the account's own origin, which must be HTTPS. */
function makeCertificates(rig) {
  rig.write(`${rig.root}/server.ext`, "subjectAltName=IP:127.0.0.1\nbasicConstraints=CA:FALSE\n");
  rig.write(
    `${rig.root}/authority.cnf`,
    "[req]\ndistinguished_name=name\nx509_extensions=ca\n[name]\n[ca]\nbasicConstraints=critical,CA:TRUE\n",
  );
  const script = `set -e
for name in authority server; do openssl ecparam -name prime256v1 -genkey -noout -out $name.key; done
openssl req -x509 -config authority.cnf -key authority.key -subj /CN=scripted -days 2 -sha256 -out authority.pem
openssl req -new -config authority.cnf -key server.key -subj /CN=127.0.0.1 |
  openssl x509 -req -CA authority.pem -CAkey authority.key -set_serial 2 -days 2 -sha256 -extfile server.ext -out server.pem`;
  rig.sh(script, rig.root);
  return { cert: Bun.file(`${rig.root}/server.pem`), key: Bun.file(`${rig.root}/server.key`) };
}
