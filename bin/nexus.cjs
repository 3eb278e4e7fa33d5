#!/usr/bin/env node
const load = require('./load.cjs');

const argv = process.argv.slice(2);
const home = (process.env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, () => process.env.HOME);
// Loading oclif costs more than these commands do, so their plain uses skip it.
const hot = ['dm', 'send', 'members', 'ls'].includes(argv[0]);

if (process.env.NEXUS_WHERE) {
  // A machine that dials this one asks, since a shim may hide both.
  console.log(`\nnexus-node=${process.execPath}\nnexus-package=${require('path').dirname(__dirname)}`);
} else if (!hot || !load('fast', home, argv[0]).tryRun(argv)) {
  // Spares oclif loading semver to learn what npm has checked already. The bundle reads it as it loads.
  process.env.OCLIF_DISABLE_ENGINE_WARNING = '1';
  const cli = load('cli', home);
  delete process.env.OCLIF_DISABLE_ENGINE_WARNING;
  cli.main(argv);
}
