import { expect, test } from "bun:test";
import { basename } from "node:path";
import { looksSecret, SUSPECT_NAME } from "../src/base/secrets.ts";

const words = (...lines) => lines.flatMap((line) => line.split(" "));

const BY_NAME = words(
  ".env app/.env.local .env.test .env.t .env. .ENV .env.local.php .env.sh .env.local.example prod.env .envrc .npmrc",
  "keys/server.pem Server.PEM prod.tfvars id_rsa id_rsa_github id_ed25519_work.bak id_rsa.old",
  "secrets.yaml Secrets.json .secrets credentials config/credentials.toml .github/workflows/ci.env",
  "service-account-1.json service-account-prod.yaml service_account.prod.json .service-account",
);
const BY_FOLDER = words("secrets/db_password secrets/db.txt deploy/Secrets/prod/db.yaml .credentials/token.json");
const NO_SECRETS = words(
  ".env.ts .env.example .env.sample server.pem.example id_rsa.pub id_rsa_github.pub id_rsa_test.go",
  "secrets.py secrets.md secret-santa.json service-account.tf environment.yml keyboard.json",
  "src/secrets/manager.ts src/secrets/api.proto secrets/README.md secrets/Makefile secrets/.gitignore",
  "packages/credentials/package.json .github/workflows/secrets.yml .github/actions/secrets/action.yml",
);

test.each([...BY_NAME, ...BY_FOLDER])("%s is a secret", (path) => {
  expect(looksSecret(path)).toBe(true);
});

test.each(NO_SECRETS)("%s is no secret", (path) => {
  expect(looksSecret(path)).toBe(false);
});

test.each(BY_NAME)("a search does not pass over %s", (path) => {
  expect(basename(path)).toMatch(SUSPECT_NAME);
});

test.each([
  ["bin/secrets", false],
  ["bin/Secret", false],
  ["credentials", false],
  ["secrets/rotate", false],
  [".envrc", true],
  [".secrets", true],
  ["secrets.txt", true],
  ["id_rsa", true],
])("if %s starts with #!, its being a secret is %p", (path, isSecret) => {
  expect(looksSecret(path, () => true)).toBe(isSecret);
});
