#!/usr/bin/env node
const load = require('./load.cjs');

const argv = process.argv.slice(2);
const home = (process.env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, () => process.env.HOME);
const hot = ['dm', 'send', 'members', 'ls'].includes(argv[0]);

// Loading oclif costs more than these commands do, so their plain uses skip it.
if (!hot || !load('fast', home).tryRun(argv)) load('cli', home).main(argv);
