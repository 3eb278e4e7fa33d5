import { join } from 'node:path';
import type { Terminal } from '../backends/backend.js';
import type { BridgeContext } from '../harnesses/bridge.js';
import { distPath } from '../install/build.js';
import { makePrivateDirectory, runtimeSocket } from '../install/home.js';
import type { RuntimeSpec } from '../protocol/host-api.js';
import { runtimeDirectory } from '../store/notes.js';
import type { Environment } from '../system/programs.js';
import type { Children } from './children.js';
import { primerFor } from './primer.js';

/** Which runtime of which agent a host is. */
export interface Runtime {
  home: string;
  id: string;
  spec: RuntimeSpec;
}

export function agentEnvironment(runtime: Runtime): Environment {
  const { shellEnv, env, cwd } = runtime.spec;
  return { ...shellEnv, PWD: cwd, ...env, ...identityVariables(runtime) };
}

/** The variables by which a process of this runtime knows whose it is. */
function identityVariables({ home, id, spec }: Runtime): Environment {
  return { NEXUS_HOME: home, NEXUS_SESSION_ID: spec.sessionId, NEXUS_TOKEN: spec.token, NEXUS_RUNTIME: id };
}

export function bridgeContext(
  runtime: Runtime,
  { children, terminal, emit }: { children: Children; terminal?: Terminal; emit: BridgeContext['emit'] },
): BridgeContext {
  const { home, id, spec } = runtime;
  const { sessionId, name, cwd, program, adapter, argv, revival, initialPrompt, options } = spec;
  const headed = (): Terminal => {
    if (!terminal) throw new Error('A headless agent has no terminal.');
    return terminal;
  };
  return {
    sessionId,
    name,
    cwd,
    program,
    adapter,
    argv,
    // An adopted conversation is resumed by its id, as at a revival.
    revival: revival || spec.isAdoption,
    initialPrompt: initialPrompt?.toWellFormed() ?? null,
    options,
    emit,
    env: agentEnvironment(runtime),
    resumeId: spec.facts.resumeId,
    hadTurn: spec.facts.hadTurn,
    forkOf: spec.facts.forkOf ?? null,
    state: spec.facts.bridgeState,
    formerly: spec.formerly,
    primer: primerFor(spec).toWellFormed(),
    mcp: mcpCommand(spec.assets, {
      ...identityVariables(runtime),
      ...(spec.duties.length > 0 && { NEXUS_DUTIES: spec.duties.join() }),
    }),
    scratch: makePrivateDirectory(join(runtimeDirectory(home, sessionId, id), 'scratch')),
    asset: (file) => join(spec.assets, file),
    socketPath: (purpose) => runtimeSocket(home, id, purpose),
    runInTerminal: (command) => children.runInTerminal(headed(), command),
    pressEscape: () => headed().pressEscape(),
    runPiped: (command) => children.runPiped(command),
  };
}

export function mcpCommand(assets: string, variables: Environment): BridgeContext['mcp'] {
  return {
    program: '/bin/sh',
    args: [join(assets, 'mcp.sh'), process.execPath],
    // The server makes no TLS connection, and loading extra certificates doubles Node's start-up time.
    env: { ...variables, NEXUS_DIST: distPath(), NODE_EXTRA_CA_CERTS: '' },
  };
}
