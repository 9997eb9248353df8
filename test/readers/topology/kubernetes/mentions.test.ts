import { expect, it } from "vitest";
import { app, env, imported, list } from "../imported.ts";

it.each([
  ["API_URL_AUTH", "Sword.fish", []],
  ["URL_SIGNING_SALT", "Sword.fish", []],
  ["HOST_KEY_PASSPHRASE", "Sword.fish", []],
  ["CURL_CA_BUNDLE", "ca.pem", []],
  ["MAIL_FROM_ADDRESS", "noreply@example.com", []],
  ["DB_HOST_PRIMARY", "pg.example.com", ["pg.example.com"]],
  ["PGHOST", "pg.example.com", ["pg.example.com"]],
  ["API_URL_BILLING", "https://pay.example.com", ["pay.example.com"]],
  ["ConnectionStrings__Main", "Server=db;User Id=sa;Password=Sword.fish", ["db"]],
  ["ConnectionString", "Server=tcp:db,1433;Database=user", ["db"]],
  ["JDBC_URL", "jdbc:oracle:thin:@db:1521:orders", ["db"]],
])("reads %s=%s", (name, value, needs) => {
  const cluster = list(app("web", { container: env({ [name]: value }) }), app("db"), app("user"));
  expect(imported({ "a.json": cluster }).services.web.depends_on).toEqual(needs);
});
