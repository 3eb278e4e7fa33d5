import type { Adoptable } from '../../protocol/adoption.js';
import { NexusError } from '../../protocol/errors.js';
import { listProcesses } from '../../system/processes.js';
import { findHandStarted, lending, type HandStarted } from '../agents/hand-started.js';
import type { Daemon } from '../daemon.js';
import { checkAdoption } from './adoption-plan.js';
import type { Launcher } from './plan.js';

/** Each TUI that was started by hand, with what its adoption would wait for or be refused for. */
export async function listAdoptable(daemon: Daemon, launcher: Launcher): Promise<Adoptable[]> {
  const terminals = await (await lending()).terminals(launcher.env);
  const all = listProcesses();
  const others = daemon.catalog.manifestTuis();
  const found = await Promise.all(terminals.map((terminal) => findHandStarted(terminal, { all, others })));
  return Promise.all(found.flatMap((each) => (each ? describe(daemon, launcher, each) : [])));
}

async function describe(daemon: Daemon, { by }: Launcher, found: HandStarted): Promise<Adoptable> {
  const { terminal, harness, suspect, sighting } = found;
  const refusal = await checkAdoption(daemon, by, found, {}).then(
    () => null,
    (error: unknown) => (error instanceof NexusError ? error.message : Promise.reject(error as Error)),
  );
  const { conversation = null, busyWith = null } = 'doubt' in sighting ? {} : sighting;
  return {
    pane: terminal.id,
    position: terminal.position,
    harness: harness.id,
    pid: suspect.pid,
    cwd: sighting.cwd ?? suspect.cwd,
    argv: sighting.argv,
    resumeId: conversation,
    busyWith,
    refusal,
  };
}
