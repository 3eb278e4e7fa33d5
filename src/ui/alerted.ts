import type { Alerted } from '../protocol/events.js';
import { count } from '../text/strings.js';

export function alertedLines({ terminals, command }: Alerted): string {
  const ran = command?.failure ? `The alert command failed. ${command.failure}` : 'The alert command ran.';
  return [
    terminals > 0
      ? `The alert went to ${count(terminals, 'tmux client')}.`
      : 'No tmux client was told: none is attached, or alerts.message and alerts.bell are off.',
    command ? ran : 'No alert command is set. To add one, set alerts.command in config.toml.',
  ].join('\n');
}
