// Runs an agent's MCP server. The build puts this in dist/runtime/, beside load.cjs and the server's bundle.
// Without a home it keeps no cache.
require('./load.cjs')('mcp-server', process.env.NEXUS_HOME ?? '/dev/null', 'all', __dirname);
