import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { JsonObject } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { findProgram } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';

// Hermes gives an MCP call five minutes, which is just how long a `dm` waits by default.
const TOOL_TIMEOUT_SECONDS = 3600;
const SHEBANG = /^#! *(\/\S*\/python[\d.]*)\s/;
// Hermes's installer, and pip for a long path, write a shell script that ends in the real program.
const EXEC_LINE = /^(?:''')?exec'? +["']?(\/[^"'\n]*?\/(?:python[\d.]*|hermes))["' ]/m;

/** The interpreter that Hermes is installed for. Our files in runtime/ import Hermes, so they need the same one. */
export function findPython({ program, env }: Pick<BridgeContext, 'program' | 'env'>): string {
  const python = findProgram(env.HERMES_PYTHON || interpreterOf(program), env);
  if (python) return python;
  throw new NexusError(
    'launch_failed',
    `Nexus cannot find the Python that ${program} runs on. Name it with --env HERMES_PYTHON=<path>.`,
  );
}

/** What runtime/nexus_agent.py gives the agent. It holds the token, so it stays off the disk and out of argv. */
export function equipment({ primer, mcp }: BridgeContext): JsonObject {
  const nexus = { command: mcp.program, args: mcp.args, env: mcp.env, timeout: TOOL_TIMEOUT_SECONDS };
  return { primer, servers: { nexus } };
}

function interpreterOf(program: string): string {
  const script = realpathSync(program);
  const source = readFileSync(script, 'utf8');
  const next = (SHEBANG.exec(source) ?? EXEC_LINE.exec(source))?.[1] ?? script;
  return basename(next).startsWith('python') ? next : join(dirname(next), 'python3');
}
