import { expect, it } from "vitest";
import { redactor } from "../../src/redact/redactor.ts";

it.each([
  "Failed to fetch token: connection refused",
  "auth: connection timed out",
  "auth: 503 Service Unavailable",
  "refresh token: context deadline exceeded",
  "loading credentials: permission denied",
  "checks: PASS=3 FAIL=1",
  "Access denied for user 'app'@'10.0.0.3' (using password: YES)",
  "signature: verification failed",
  "p99=412ms, tokens: 1500",
  "could not refresh token OAuth2AuthorizationException",
  "no password for 3f2b8c1e-9a4d-4e7f-b6a1-0c5d2e8f7a9b",
  "docker run -u root -p 8080:8080 Web01Prod",
  "bucket empty, tokens=0",
  "pod checkout-7d9f8b6c54-xk2pq not ready on i-0abc123def4567890",
  "ChaosResult 3f2b8c1e-9a4d-4e7f-b6a1-0c5d2e8f7a9b of EXPa1B2c3D4e5F6g7H8",
  `pulled app@sha256:${"3fa9c1d7".repeat(8)}`,
  "rolled back to commit 9b64e8d3fa9c1d73fa9c1d73fa9c1d73fa9c1d70",
  "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6-123.eu-west-1.elb.amazonaws.com is down",
  "arn:aws:ecs:eu-west-1:123456789012:task/shop/a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6 stopped",
  "HTTPSConnectionPool raised NewConnectionError in CrashLoopBackOff after OOMKilled",
  "ec2DescribeInstancesV2 on AWSFIS-Run-CPU-Stress at 2026-07-04T09:30:01Z",
  "getPodByIdV2 and IPv6DualStack and X509v3SubjectAltName and TLSv1_2ECDHE",
  "curl https://chaos.example.com/api/v1/faults/latency?service=cart-2&delay=500ms",
  "curl http://cart:8080/orders/a1b2c3",
  "curl https://api.example.com/pods/checkout-7d9f8b6c54-xk2pq/on/i-0abc123def4567890/kill",
  "az vm stop -n MyVM01ProdEastUS2",
  "segfault at 0x00007ffd3a2b4c10",
  "vault login -method=oidc role=sre",
  "Command '['kubectl', 'get', 'pods']' returned non-zero exit status 1",
])("keeps the message %s whole", (message) => expect(redactor.output(message)).toBe(message));

it.each([
  "token: swordfish refused",
  "auth: swordfish was refused",
  "auth: Bearer swordfish",
  "password: swordfish refused",
  "PASS=3swordfish",
  "<password>swordfish</password>",
  'ran ["mysql", "--password", "swordfish"]',
  "redis-cli config set masterauth swordfish",
  "vault login -no-print swordfish",
  "ldapsearch -D cn=admin -w swordfish",
  "Command '['redis-cli', '-a', 'swordfish']' timed out",
  "curl https://hc.example.com/ping/Zq8xK2mP",
  "curl https://files.example.com/a?X-Amz=Zq8xK2mP#swordfish",
  "./unlock Zq8xK2mPv7Lw4Rt9",
  "licence Zq8xK2mP-v7Lw_4Rt9 is spent",
  "./notify 5e1f0a9c7b3d4e2f8a6c1b0d9e7f3a5c",
])("removes the secret from %s", (message) => {
  expect(redactor.output(message)).not.toMatch(/Zq8xK2mP|swordfish|5e1f0a9c/);
});

it("leaves a random-looking word in a title, which makes an id", () => {
  expect(redactor.text("Drill Zq8xK2mPv7Lw4Rt9")).toBe("Drill Zq8xK2mPv7Lw4Rt9");
});

const KEY = "3f2b8c1e-9a4d-4e7f-b6a1-0c5d2e8f7a9b";

it.each([
  ["Incorrect API key provided: SECRET.", KEY],
  ["invalid token 'SECRET' for tenant a", KEY],
  ["Unseal Key 1: SECRET", KEY],
  ["npm config set //r.example.com/:_authToken SECRET", KEY],
  ['<wsse:Password Type="text">SECRET</wsse:Password>', KEY],
  ["the password is SECRET"],
  ["keytool -list -storepass SECRET"],
  ["cypher-shell -u neo4j -p SECRET"],
  ["smbclient //fs/share -U admin%SECRET"],
  ["http -a admin:SECRET POST cart/kill"],
  ["rabbitmqctl change_password app SECRET"],
  ["htpasswd -b /etc/pw admin SECRET"],
])("removes a word that %s announces, in a line or among words", (form, secret = "Winter2024x") => {
  const [line, expected] = [secret, "[redacted]"].map((value) => form.replace("SECRET", value));
  expect(redactor.output(line)).toBe(expected);
  expect(redactor.words(line.split(" ")).join(" ")).toBe(expected);
});
