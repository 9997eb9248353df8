import { expect, it } from "vitest";
import { Redactor } from "../../src/redact/redactor.ts";

const UUID = "3f2b8c1e-9a4d-4e7f-b6a1-0c5d2e8f7a9b";
const redactor = new Redactor();

/** The command as a line, as words, and as a shell's script. */
function forms(line: string) {
  const [path, ...words] = line.split(" ");
  return [
    redactor.command(line),
    redactor.process({ path, arguments: words }).arguments.join(" "),
    redactor.process({ path: "sh", arguments: ["-c", line] }).arguments.join(" "),
  ];
}

it.each([
  `htpasswd -b users admin ${UUID}`,
  `rabbitmqctl change_password app '${UUID}'`,
  `mc alias set store http://minio:9000 admin ${UUID} --api S3v4`,
  "snmpset -v2c -c Winter2024x switch ifAdminStatus.2 i 2",
  "influx delete -t Winter2024x --bucket metrics",
  "unzip -P Winter2024x faults.zip",
])("removes the key from %s", (line) => {
  for (const stored of forms(line)) expect(stored).not.toMatch(/3f2b8c1e|Winter/);
});

it.each([
  `openstack server stop ${UUID}`,
  `az vm stop --subscription ${UUID}`,
  `./evict --instance-id ${UUID}`,
  `rm -rf /var/lib/kubelet/pods/${UUID}`,
])("keeps the id in %s", (line) => {
  for (const stored of forms(line)) expect(stored).toContain(UUID);
});
