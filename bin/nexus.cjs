#!/usr/bin/env node
const load = require('./load.cjs');

const argv = process.argv.slice(2);
const home = (process.env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, () => process.env.HOME);
const command = /^[a-z]{1,20}$/.test(argv[0] ?? '') && !argv.includes('--help') ? argv[0] : 'help';
// Loading oclif costs more than these commands do, so their plain uses skip it.
const hot = ['dm', 'send', 'members', 'ls'].includes(command);

if (process.env.NEXUS_WHERE) {
  // A machine that dials this one asks, since a shim may hide both.
  console.log(`\nnexus-node=${process.execPath}\nnexus-package=${require('path').dirname(__dirname)}`);
} else if (!hot || !load('fast', home, command).tryRun(argv)) {
  load('cli', home, command).main(argv);
}
