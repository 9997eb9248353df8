#!/usr/bin/env node
import { maintenance, tools } from "../tools/index.ts";
import { createProgram, runProgram } from "./program.ts";

await runProgram(createProgram(tools, maintenance));
