#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { maintenance, tools } from "../tools/index.ts";
import { createProgram, runProgram } from "./program.ts";

// Left alone, V8 lets garbage grow to several times the live heap.
setFlagsFromString("--heap-growing-percent=50");

await runProgram(createProgram(tools, maintenance));
