import { join } from 'node:path';
import { socketDirectory } from '../install/home.js';
import { runtimeMarker } from '../protocol/host-api.js';
import { findFamily } from '../system/family.js';
import { isHiddenFrom } from '../system/process-details.js';
import type { ProcessId } from '../system/processes.js';
import type { Runtime } from './context.js';

/** A wrapper script may start a harness that is quite well, where nothing of it can reach its host. */
export function explainSandbox({ home, id, spec }: Runtime, started: ProcessId[]): string | undefined {
  const family = findFamily(started, runtimeMarker(id));
  const needed = [home, join(home, 'run'), socketDirectory(home), spec.assets];
  const hidden = needed.find((path) => family.some(({ pid }) => isHiddenFrom(pid, path)));
  return (
    hidden &&
    `${spec.harness} runs in a sandbox that hides ${hidden}, so it cannot report to Nexus. Let the sandbox read and write there, then restart the agent.`
  );
}
