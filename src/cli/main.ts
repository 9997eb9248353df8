#!/usr/bin/env node
import { maintenance, tools } from "../tools/catalog/index.ts";
import { createProgram, runProgram } from "./program.ts";
import { boundGarbage } from "./tuning.ts";

boundGarbage();
await runProgram(createProgram(tools, maintenance));
