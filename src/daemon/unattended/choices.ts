// The options for an agent that is left alone, as they stand now.
import { LIMIT_WORDS } from '../../protocol/choices.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Unattended } from '../../protocol/launch-options.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { Posting } from '../../protocol/posting.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { SettingsFile } from '../../store/settings.js';
import type { Catalog } from '../catalog.js';

export interface Sources {
  settings: SettingsFile;
  tasks: {
    board: { get(id: string): StoredTask | undefined };
    launchedFor(sessionId: string): StoredTask | undefined;
    choicesOf(task: StoredTask): Unattended;
    postings: { get(sessionId: string): Posting | undefined };
  };
}

/** Its own, over those of its task's team file, over the settings. */
export function choicesFor({ settings, tasks }: Sources, { sessionId, options }: Readonly<Descriptor>): Unattended {
  const task = tasks.launchedFor(sessionId);
  const { spentDay, ...terms } = tasks.postings.get(sessionId)?.terms ?? {};
  return mergeLaunch(task ? tasks.choicesOf(task) : settings.unattended, terms, options);
}

/** The harness that `on_limit` hands the work to, if it names one. */
function heirIn(onLimit: string = 'hold'): string | undefined {
  const word = onLimit.toLowerCase();
  return LIMIT_WORDS.some((each) => each === word) ? undefined : word;
}

/** What happens at a limit. An agent that is on its heir already is held. */
export function atLimit(sources: Sources, data: Readonly<Descriptor>): { goesOn: boolean; heir?: string } {
  const { onLimit } = choicesFor(sources, data);
  const heir = heirIn(onLimit);
  if (heir === undefined) return { goesOn: onLimit?.toLowerCase() === 'wait' };
  return heir === data.harness ? { goesOn: false } : { goesOn: true, heir };
}

export function checkHeir(catalog: Catalog, onLimit: string | undefined): void {
  const heir = heirIn(onLimit);
  try {
    if (heir !== undefined) catalog.find(heir);
  } catch (error) {
    throw new NexusError('bad_usage', `--on-limit takes hold, wait or a harness. ${messageOf(error)}`);
  }
}

/** A wrapper may be a sandbox, and a setting for all agents does not say that this one may leave it. */
export function checkStaysWrapped(
  { settings, catalog }: Sources & { catalog: Catalog },
  { harness, options }: Readonly<Descriptor>,
  heir: string,
): void {
  const isWrapped = (id: string): boolean => {
    const { harness: found } = catalog.find(id);
    return found.extends !== undefined && found.program !== catalog.find(found.extends).harness.program;
  };
  if (options.onLimit || heirIn(settings.unattended.onLimit) !== heir || !isWrapped(harness) || isWrapped(heir)) return;
  throw new NexusError(
    'not_possible',
    `${harness} runs through a wrapper, which may be a sandbox, and ${heir} does not. Hand it off yourself, or give this agent its own --on-limit.`,
  );
}
