// The MCP server that a launched agent's harness starts. It runs from a pinned copy, so it outlives upgrades.
import { createRequire } from 'node:module';
import { Nexus } from '../client/nexus.js';
import { serveMcp } from './server.js';

const nexus = new Nexus();
nexus.calls.caller.pinned = true;

// A harness may take mail only from a child of its own, and then has this process relay it.
// Mail that went in before the harness had our tools would start a turn without them.
const { NEXUS_RELAY } = process.env;
const plugin = NEXUS_RELAY ? (createRequire(NEXUS_RELAY)(NEXUS_RELAY) as { relay: () => void }) : undefined;

void serveMcp(nexus, plugin?.relay).finally(() => process.exit());
