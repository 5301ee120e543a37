// Node runs no TypeScript inside node_modules, so packing strips the types. It installs nothing, and so works offline.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import nodeModule from "node:module";

function build() {
  if (!nodeModule.stripTypeScriptTypes) {
    throw new Error(`Packing needs Node 22.13 or later, and this is ${process.version}. Upgrade Node, then try again.`);
  }
  for (const folder of ["ai-sdk", "shared"]) {
    mkdirSync(`dist/${folder}`, { recursive: true });
    for (const name of readdirSync(`../${folder}`).filter((one) => one.endsWith(".ts") && one !== "public.ts")) {
      const script = nodeModule.stripTypeScriptTypes(readFileSync(`../${folder}/${name}`, "utf8"));
      writeFileSync(`dist/${folder}/${name.slice(0, -3)}.js`, script.replace(/(from "\.[^"]+)\.ts"/g, '$1.js"'));
    }
  }
  copyFileSync("public.ts", "dist/index.d.ts");
}

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
if (!process.argv.includes("--clean")) build();
