import { Option } from "commander";
import { someText } from "./run-arguments.ts";

export function registryOption(): Option {
  const about =
    "the effects and look-ups that a JSON or YAML flow names (default: registry.ts beside its file)";
  return new Option("--registry <file>", about).argParser(someText);
}
