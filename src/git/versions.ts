/** One exact state of a file: git's mode and object id, as in `100644 e69de29…`. Null stands for no file. */
export type Version = string;

export const PLAIN = "100644";
export const EXECUTABLE = "100755";
export const SYMLINK = "120000";
export const SUBMODULE = "160000";

export function versionOf(mode: string, id: string): Version | null {
  return /^0+$/.test(mode) ? null : `${mode} ${id}`;
}

export function modeOf(version: Version): string {
  return version.slice(0, 6);
}

export function objectOf(version: Version): string {
  return version.slice(7);
}

/** The id of its content, unless it is a submodule or no file. */
export function blobOf(version: Version | null): string | undefined {
  return version && modeOf(version) !== SUBMODULE ? objectOf(version) : undefined;
}

/** `hash` is the repository's hash function. */
export function emptyFile(hash: "sha1" | "sha256"): Version {
  return `${PLAIN} ${Bun.CryptoHasher.hash(hash, "blob 0\0", "hex")}`;
}
