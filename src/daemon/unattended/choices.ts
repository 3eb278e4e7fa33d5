// The options for an agent that is left alone, as they stand now.
import type { Unattended } from '../../protocol/launch-options.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { SettingsFile } from '../../store/settings.js';

export interface Sources {
  settings: SettingsFile;
  tasks: { choicesFor(sessionId: string): Unattended };
}

/** Its own, over those of its task's team file, over the settings. */
export function choicesFor({ settings, tasks }: Sources, { sessionId, options }: Readonly<Descriptor>): Unattended {
  return mergeLaunch(settings.unattended, tasks.choicesFor(sessionId), options);
}
