// Runs the daemon or a host: node run.cjs <bundle> <NEXUS_HOME> [arguments]
const [bundle, home, ...args] = process.argv.slice(2);
require('./load.cjs')(bundle, home).main(home, ...args);
