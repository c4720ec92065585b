/** The `regreen` settings of one folder, as the server wants them. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as vscode from "vscode";
import { contributes } from "../package.json";
import { hasPython, onPythonChanged, pythonExtension, selectedPython } from "./python";
import { expanded } from "./variables";

const KEYS = Object.keys(contributes.configuration.properties)
  .map((name) => name.slice("regreen.".length))
  .filter((key) => key !== "serverPath");

/** One setting, as the user and as the repository have it. */
type Values = { own?: unknown; repository?: unknown };
type Section = Record<string, unknown>;

/** What the repository says stands apart, because the server wants some of it approved. */
export async function settingsFor(folder?: vscode.Uri): Promise<object> {
  const chosen = new Map(KEYS.map((key) => [key, read(`regreen.${key}`, folder)]));
  const isFree = (key: string) => !isSet(inForce(chosen.get(key)));
  let defaults: Section = {};
  if (await hasPython(folder)) {
    const python = pythonTesting(folder);
    for (const [key, values] of Object.entries(python.chosen)) {
      if (isFree(key)) chosen.set(key, values);
    }
    if (isFree("python")) chosen.set("python", { own: await selectedPython(folder) });
    defaults = python.defaults;
  }
  defaults.env = goTags(folder);
  const section = (place: keyof Values) =>
    Object.fromEntries([...chosen].map(([key, values]) => [key, values[place]]));
  return { ...section("own"), repository: section("repository"), defaults };
}

export function onSettingsChanged(listener: () => void): vscode.Disposable {
  const sections = ["regreen", "python.testing", "python.envFile", "go.testTags", "go.buildTags"];
  const envFiles = vscode.workspace.createFileSystemWatcher("**/{.env*,*.env}", false, true);
  return vscode.Disposable.from(
    envFiles,
    envFiles.onDidCreate(listener),
    envFiles.onDidDelete(listener),
    onPythonChanged(listener),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (sections.some((section) => event.affectsConfiguration(section))) listener();
    }),
  );
}

/** How the Python extension would run the tests. Its `defaults` yield to any settings file. */
function pythonTesting(folder?: vscode.Uri): { chosen: Record<string, Values>; defaults: Section } {
  const isOn = (name: string) => inForce(read(`python.testing.${name}Enabled`, folder)) === true;
  // That extension ignores an env file that is missing, and prefers pytest when both are on.
  const existing = (file: unknown) => {
    const path = folder && typeof file === "string" && file && resolve(folder.fsPath, file);
    return path && existsSync(path) ? path : undefined;
  };
  const framework = ["pytest", "unittest"].find(isOn);
  const envFile = read("python.envFile", folder);
  const isNamed = inForce(envFile) !== undefined;
  const place = envFile.repository === undefined ? "own" : "repository";
  const chosen: Record<string, Values> = { envFile: { [place]: existing(envFile[place]) } };
  if (framework === "unittest") chosen.testArgs = read("python.testing.unittestArgs", folder);
  else chosen.pytestArgs = read("python.testing.pytestArgs", folder);
  // Django's tests are `unittest` to that extension, and have a runner of their own here.
  const isDjango = framework === "unittest" && existing("manage.py");
  const defaults = {
    runner: isDjango ? "django" : framework,
    envFile: !isNamed && pythonExtension() ? existing(".env") : undefined,
  };
  return { chosen, defaults };
}

/** The tags with which the Go extension would run the tests, as a variable. */
function goTags(folder?: vscode.Uri): Section | undefined {
  const chosen = inForce(read("go.testTags", folder)) ?? inForce(read("go.buildTags", folder));
  const tags = `${chosen ?? ""}`.match(/[\w.]+/g);
  if (!tags) return undefined;
  return { GOFLAGS: `${process.env.GOFLAGS ?? ""} -tags=${tags.join(",")}`.trim() };
}

function read(name: string, folder?: vscode.Uri): Values {
  const values = vscode.workspace.getConfiguration(undefined, folder).inspect(name);
  return {
    own: expanded(values?.globalValue, folder),
    repository: expanded(values?.workspaceFolderValue ?? values?.workspaceValue, folder),
  };
}

function inForce(values?: Values): unknown {
  return values?.repository ?? values?.own;
}

function isSet(value: unknown): boolean {
  return `${value ?? ""}` !== "";
}
