// The options for an agent that is left alone, as they stand now.
import type { Unattended } from '../../protocol/launch-options.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { Posting } from '../../protocol/posting.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { SettingsFile } from '../../store/settings.js';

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
