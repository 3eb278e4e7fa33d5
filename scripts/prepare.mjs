// Runs before npm builds the package.
import { rmSync } from 'node:fs';

// Refuses "npm install --global GIT-URL", with the commands that work. npm passes --global on to the install that is to
// fetch the build's tools. That one fetches none, and replaces the directory which the first is still writing.
const { npm_config_global: isGlobal, _PACOTE_NO_PREPARE_: gitUrls } = process.env;

if (isGlobal === 'true' && gitUrls) {
  console.error(`npm cannot build a global package straight from git. Pack it first:
  npm pack '${gitUrls.split('\n').at(-1)}'
  npm install --global ./nexus-orchestrator-*.tgz`);
  process.exit(1);
}

// node-pty is packed along (`bundleDependencies`), so that an install can do without these 25 MB for Windows.
for (const part of ['prebuilds/win32-x64', 'prebuilds/win32-arm64', 'third_party']) {
  rmSync(`node_modules/node-pty/${part}`, { recursive: true, force: true });
}
