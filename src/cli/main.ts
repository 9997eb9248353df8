#!/usr/bin/env node
import { maintenance, tools } from "../tools/catalog/index.ts";
import { createProgram, runProgram } from "./program.ts";

await runProgram(createProgram(tools, maintenance));
