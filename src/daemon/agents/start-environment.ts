// The environment that an agent starts in, with its programs found.
import { setTimeout as delay } from 'node:timers/promises';
import type { Descriptor } from '../../protocol/stored.js';
import { unlessAborted } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import { withoutVariables } from '../../text/words.js';
import type { Catalog, CatalogEntry } from '../catalog.js';
import { ProgramFinder } from '../environment/moved-programs.js';
import { afresh, recallEnvironment } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';
import { missingFrom, storable } from '../environment/variables.js';
import type { Events } from '../events.js';
import { outsideCheckout } from '../worktrees/git.js';
import type { Member } from './member.js';
import { followProfile } from './profile.js';
import { absentPrograms } from './resolve-command.js';

/** A program that updates itself is gone for a moment. */
const PATIENCE_MS = 6000;
const CHECK_MS = 250;
const KEPT = 'It keeps its environment, since this shell is not in its project.';
const KEPT_FROM_LOGIN =
  'It keeps its environment, which has variables that a login lacks. To renew it, restart it from its project on its own machine.';

export interface StartEnvironment {
  env: Environment;
  /** What the descriptor is to say of it, once a host has it. */
  stored: Pick<Descriptor, 'shellEnv' | 'shellNames' | 'missingVariables'>;
  /** For the record. */
  notices: string[];
}

/** With `renew`, a shell of the agent's own project is taken whole. */
export async function startEnvironment(
  { home, catalog, events }: { home: string; catalog: Catalog; events: Events },
  member: Member,
  { shell, renew }: { shell: Shell | undefined; renew: boolean },
  signal: AbortSignal,
): Promise<StartEnvironment> {
  const entry = catalog.find(member.data.harness);
  followProfile(member, entry);
  const { data } = member;
  const { configVariables } = entry.harness;
  const warnings: string[] = [];
  const onNotice = (text: string): void => void warnings.push(printable(text));
  const sources = { remembered: member.shellEnv, shell, configVariables, onNotice };
  const renews = renew && !shell?.isRestoring;
  const fresh = renews && (await unlessAborted(afresh(data, sources), signal));
  const recalled = fresh || (await unlessAborted(recallEnvironment(data, sources), signal));
  const own = data.worktree ? outsideCheckout(recalled) : recalled;
  const env = await unlessAborted(withPrograms(home, entry, member, { env: own, shell }, signal), signal);

  const missing = missingFrom({ ...env, ...data.env }, data.shellNames);
  const { shellEnv, shellNames } = storable(env, configVariables);
  const whyKept = renews && shell && !fresh ? [shell.isLogin ? KEPT_FROM_LOGIN : KEPT] : [];
  for (const text of [...warnings, ...whyKept]) events.emit('progress', member.id, text);
  const notices = [
    ...warnings,
    ...(fresh ? ['Its environment is now that of the shell which restarted it.'] : []),
    ...(missing.length === 0
      ? []
      : [fresh ? `It no longer has ${missing.join(', ')}.` : withoutVariables(member.label, missing)]),
  ];
  // A name that is missing now stays noted, so that the next revival looks for it again.
  const kept = { shellNames: data.shellNames ?? shellNames, missingVariables: missing };
  return { env, notices, stored: { shellEnv, ...(fresh ? { shellNames, missingVariables: [] } : kept) } };
}

/** A program that is still absent at the end is left for the start itself to report. */
async function withPrograms(
  home: string,
  entry: CatalogEntry,
  member: Member,
  { env, shell }: { env: Environment; shell: Shell | undefined },
  signal: AbortSignal,
): Promise<Environment> {
  const finder = new ProgramFinder(member.data, shell);
  const sought = new Set<string>();
  for (let waited = 0; waited < PATIENCE_MS;) {
    const absent = absentPrograms(home, entry, member.data, env);
    const next = absent.find((program) => !sought.has(program));
    if (absent.length === 0) break;
    if (next !== undefined) {
      sought.add(next);
      env = (await finder.withProgram(next, env)) ?? env;
      continue;
    }
    if (waited === 0) member.link.enter('starting', `Waiting for the program ${absent[0]}, which has gone…`);
    await delay(CHECK_MS, undefined, { signal });
    waited += CHECK_MS;
  }
  if (sought.size > 0) member.link.enter('starting');
  return env;
}
