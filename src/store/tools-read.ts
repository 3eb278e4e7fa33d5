// An empty file by which an agent's MCP server tells its host that the harness has read the tools.
import { existsSync, watch, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runtimeDirectory } from './notes.js';

type Variables = Record<string, string | undefined>;

/** Found by the agent's own variables, so that a `nexus mcp` in the harness's own settings counts too. */
function toolsReadFile({ NEXUS_HOME, NEXUS_SESSION_ID, NEXUS_RUNTIME }: Variables): string | undefined {
  if (!NEXUS_HOME || !NEXUS_SESSION_ID || !NEXUS_RUNTIME) return undefined;
  return join(runtimeDirectory(NEXUS_HOME, NEXUS_SESSION_ID, NEXUS_RUNTIME), 'tools-read');
}

export function noteToolsRead(env: Variables): void {
  const file = toolsReadFile(env);
  try {
    if (file) writeFileSync(file, '', { mode: 0o600 });
  } catch {
    // A server in a sandbox, or one that has outlived its host, still serves.
  }
}

export function wereToolsRead(env: Variables): boolean {
  const file = toolsReadFile(env);
  return file !== undefined && existsSync(file);
}

/** The signal ends the watch. */
export function untilToolsRead(env: Variables, signal: AbortSignal): Promise<boolean> {
  const file = toolsReadFile(env);
  return new Promise((resolve) => {
    if (!file) return resolve(false);
    const look = (): void => void (existsSync(file) && resolve(true));
    watch(dirname(file), { signal }, look).on('close', () => resolve(false));
    look();
  });
}
