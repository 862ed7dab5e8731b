const SECRET = [
  /(^|\/)\.env(rc|\.[^/]+)?$|\.env$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_[^/.]+)?$/,
  /(^|\/)\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)$/,
  /(^|\/)\.?(credentials|secrets?|service[-_]account[^/.]*)(\.(json|ya?ml|toml|ini|txt))?$/,
];
const SAMPLE = /\.(example|sample|template|dist)$/;

/** Goes by the name alone: we do not open these files either. */
export function looksSecret(path: string): boolean {
  const name = path.toLowerCase();
  return !SAMPLE.test(name) && SECRET.some((pattern) => pattern.test(name));
}
