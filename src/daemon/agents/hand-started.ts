// Finds a vendor's TUI that a person started in a terminal. Nothing here changes anything.
import { basename } from 'node:path';
import type { Lending, UsersTerminal } from '../../backends/backend.js';
import { backendFor } from '../../backends/registry.js';
import type { Harness } from '../../harnesses/harness.js';
import { BUILT_IN } from '../../harnesses/registry.js';
import { argumentsOf, positionOf } from '../../harnesses/shared/invoked.js';
import type { Sighting, Suspect } from '../../harnesses/sighting.js';
import { atVersion, installedVersion } from '../../harnesses/versions.js';
import { homeOfHost } from '../../install/build.js';
import { messageOf } from '../../protocol/errors.js';
import { descendants } from '../../system/descendants.js';
import { argvOf, directoryOf, environmentOf, foregroundGroup, isConfined, isShell } from '../../system/foreground.js';
import { commandLine } from '../../system/process-details.js';
import { startedAt } from '../../system/process-habits.js';
import { listProcesses, type ProcessEntry } from '../../system/processes.js';
import { findProgram } from '../../system/programs.js';

/** What may stand between a shell and a TUI, and does nothing more for it once it runs. */
const STARTERS = /^(node|npm|npx|pnpm|bunx?|yarn|uvx?|time|volta.*)$/;

type Started = Pick<Suspect, 'argv' | 'env' | 'cwd'>;

export interface HandStarted {
  terminal: UsersTerminal;
  harness: Harness;
  suspect: Suspect;
  sighting: Sighting;
  /** The TUI, and what it has started in its own job. */
  processes: ProcessEntry[];
}

export async function lending(): Promise<Lending> {
  const found = await backendFor('tmux').lending?.();
  if (!found) throw new Error('This build cannot take over a terminal.');
  return found;
}

/**
 * The TUI in the foreground, or else one that is suspended. The `harness` of an earlier look saves time.
 * One of `others` is found last, since its program may be a mere starter, and only to be refused.
 */
export async function findHandStarted(
  terminal: UsersTerminal,
  {
    all = listProcesses(),
    harness: known,
    others = [],
  }: { all?: ProcessEntry[]; harness?: Harness; others?: Harness[] } = {},
): Promise<HandStarted | undefined> {
  const entriesOf = (root: number): ProcessEntry[] =>
    [root, ...descendants(root, all)].flatMap((pid) => all.find((entry) => entry.pid === pid) ?? []);
  const inTerminal = entriesOf(terminal.pid);
  const foreground = foregroundGroup(terminal.pid);
  const job = inTerminal.filter(({ group }) => group === foreground);
  let refused: HandStarted | undefined;
  for (const entry of [...job, ...inTerminal.filter(({ stopped }) => stopped)]) {
    const argv = argvOf(entry.pid);
    if (homeOfHost(commandLine(entry.pid))) return undefined;
    if (isShell(argv)) continue;
    const { pid } = entry;
    const [env, cwd, family] = [environmentOf(pid), directoryOf(pid), descendants(pid, all)];
    const harnesses = known
      ? [known]
      : await Promise.all(BUILT_IN.map((each) => generationOf(each, { argv, env, cwd })));
    const seen = { screen: await terminal.screen(), title: terminal.title };
    const suspect = { pid, argv, cwd, env, startedAt: startedAt(entry), family, ...seen };
    const sighted = await sightAny(harnesses, suspect);
    const other = sightOther(others, argv);
    refused ??= other && { ...other, terminal, suspect, processes: [entry] };
    if (!sighted) continue;
    const wrappers = job.filter((each) => descendants(each.pid, all).includes(pid));
    const doubt = doubtOf(entry, wrappers, terminal);
    const { harness, sighting } = sighted;
    const processes = entriesOf(pid).filter(({ group }) => group === entry.group);
    return { terminal, harness, suspect, processes, sighting: doubt ? { argv: sighting.argv, doubt } : sighting };
  }
  return refused;
}

function sightOther(harnesses: Harness[], line: string[]): Pick<HandStarted, 'harness' | 'sighting'> | undefined {
  for (const harness of harnesses) {
    const { id, program, headed } = harness;
    const argv = argumentsOf(basename(headed?.program ?? program), line);
    if (!argv) continue;
    const launch = ['nexus', 'launch', id, ...(headed?.resumeArgv?.('ID') ?? [])].join(' ');
    const doubt = `Nexus cannot adopt ${id}, since it runs from a manifest, which has no way to find its conversation. Exit it, and run "${launch}".`;
    return { harness, sighting: { argv, doubt } };
  }
  return undefined;
}

async function sightAny(
  harnesses: Harness[],
  suspect: Suspect,
): Promise<Pick<HandStarted, 'harness' | 'sighting'> | undefined> {
  for (const harness of harnesses) {
    const { headed } = harness;
    const [argv, lack] = [argumentsOf(harness.program, suspect.argv), headed?.lacks?.adopt];
    // One TUI whose files cannot be read must not hide the others.
    const unseen = (error: unknown): Sighting | undefined =>
      argv && { argv, doubt: `Its conversation could not be looked up: ${messageOf(error)}` };
    const sighting = (await headed?.sight?.(suspect).catch(unseen)) ?? (argv && lack && { argv, doubt: lack });
    if (sighting) return { harness, sighting };
  }
  return undefined;
}

/** Asking for a version is slow, so that is done only for a process that names the program. */
async function generationOf(harness: Harness, started: Started): Promise<Harness> {
  const { argv, env, cwd } = started;
  if (!harness.next || !argv.slice(0, 2).some((word) => word.includes(harness.program))) return harness;
  const program = namedProgram(harness, started) ?? findProgram(harness.program, env, cwd);
  return atVersion(harness, program && (await installedVersion(harness, program, env)));
}

/** The path by which its command line names the harness's program, if it gives one. */
export function namedProgram({ program }: Harness, { argv, env, cwd }: Started): string | undefined {
  const word = argv[positionOf(program, argv)];
  return word?.endsWith(`/${program}`) ? findProgram(word, env, cwd) : undefined;
}

function doubtOf(tui: ProcessEntry, wrappers: ProcessEntry[], terminal: UsersTerminal): string | undefined {
  if (tui.stopped) return 'It is suspended. Bring it back with "fg", and adopt it from another pane.';
  const argvs = wrappers.map(({ pid }) => argvOf(pid)).filter((argv) => !isShell(argv));
  const names = argvs.map(([program = '']) => basename(program.split(' ')[0] ?? ''));
  const around = names.find((name) => !STARTERS.test(name)) ?? (isConfined(tui.pid, terminal.pid) && 'a sandbox');
  if (!around) return undefined;
  return `It runs under ${around}, and would be restarted without that. Exit it, and resume its conversation with a profile that has the wrapper.`;
}
