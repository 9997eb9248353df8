import { writeFileSync } from "node:fs";
import { z } from "zod";
import { declareRunRecord } from "../src/readers/run-record/schema.ts";

const schema = { title: "ChaosGraph Run record, version 1", ...z.toJSONSchema(declareRunRecord(), { io: "input" }) };
writeFileSync("dist/run-record.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
