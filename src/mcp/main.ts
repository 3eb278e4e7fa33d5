// The MCP server that a launched agent's harness starts. It runs from a pinned copy, so it outlives upgrades.
import { createRequire } from 'node:module';
import { Nexus } from '../client/nexus.js';
import { saveCodeCache } from '../install/build.js';
import { serveMcp } from './server.js';

const IDLE_MS = Number(process.env.NEXUS_MCP_IDLE_MS ?? 20_000);
const WARM_UP_MS = 1000;
/** Tells mcp.sh to start this again at the next request. */
const RESTS = 75;

const nexus = new Nexus();
nexus.calls.caller.pinned = true;

// A harness may take mail only from a child of its own, and then has this process relay it.
// Mail that went in before the harness had our tools would start a turn without them.
const { NEXUS_RELAY } = process.env;
const plugin = NEXUS_RELAY ? (createRequire(NEXUS_RELAY)(NEXUS_RELAY) as { relay: () => void }) : undefined;

// Under mcp.sh, this is what it has read of the request that woke us.
const { NEXUS_MCP_TAKEN: taken } = process.env;
if (taken) process.stdin.unshift(taken);
const idle = taken === undefined ? undefined : { ms: IDLE_MS, then: () => process.exit(RESTS) };

// A harness may end it with a signal, and then nothing is saved at the exit.
setTimeout(saveCodeCache, WARM_UP_MS);
void serveMcp(nexus, { onListed: plugin?.relay, idle }).finally(() => process.exit());
