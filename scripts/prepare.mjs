// Refuses "npm install --global GIT-URL", with the commands that work. npm passes --global on to the install that is to
// fetch the build's tools. That one fetches none, and replaces the directory which the first is still writing.
const { npm_config_global: isGlobal, _PACOTE_NO_PREPARE_: gitUrls } = process.env;

if (isGlobal === 'true' && gitUrls) {
  console.error(`npm cannot build a global package straight from git. Pack it first:
  npm pack '${gitUrls.split('\n').at(-1)}'
  npm install --global ./nexus-orchestrator-*.tgz`);
  process.exit(1);
}
