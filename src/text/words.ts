// Small values as people read them.
import { oneLine } from './strings.js';

/** One line of at most that many characters. */
export function excerpt(text: string, length: number): string {
  const characters = [...oneLine(text.slice(0, length * 8))];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** The first line that says something, which a rule or the fence of a code block does not. */
export function firstLine(text: string): string {
  const lines = text.trimStart().slice(0, 4000).split('\n');
  const line = lines.find((each) => /[\p{L}\p{N}]/u.test(each) && !/^\s*(```|~~~)/.test(each)) ?? lines[0] ?? '';
  return excerpt(line.replace(/^#+ /, ''), 200);
}

function local(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
}

/** The local date, such as `2027-01-05`. */
export function localDay(date: Date): string {
  return local(date).slice(0, 10);
}

/** The local time, with the date unless it is today's. */
export function moment(iso: string, now = new Date()): string {
  const [day, time = ''] = local(new Date(iso)).split('T');
  return local(now).startsWith(`${day}T`) ? time.slice(0, 5) : `${day} ${time.slice(0, 5)}`;
}

/** The local time with its weekday, date and zone, for where a mistake in any of them would matter. */
export function fullMoment(date: Date): string {
  const parts = new Intl.DateTimeFormat('en-US', { weekday: 'short', timeZoneName: 'short' }).formatToParts(date);
  const part = (wanted: string): string | undefined => parts.find(({ type }) => type === wanted)?.value;
  return `${part('weekday')} ${localDay(date)} ${moment(date.toISOString(), date)} ${part('timeZoneName')}`;
}

/** With thousands separators. `toLocaleString` would first load ICU, which takes longer than the command. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function leftRunning(pids: number[]): string {
  const them = pids.length === 1 ? 'it' : 'them';
  return `Process${pids.length === 1 ? '' : 'es'} ${pids.join(', ')} could not be ended. End ${them} as the user who owns ${them}.`;
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

/** The first few of a list. */
export function someOf(items: string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

/** A clause, or a message of any length, with one full stop after it. */
export function sentence(text: string): string {
  return /[…?!]$/.test(text) ? text : text.replace(/\.?$/, '.');
}

export function savedWork(ref: string): string {
  return `The work is saved as ${ref}. Get it back with: git switch -c recovered ${ref}`;
}

export function withoutVariables(agent: string, names: string[]): string {
  const them = names.length === 1 ? 'it' : 'them';
  return `${agent} came back without ${someOf(names, 20)}. To fix that, run "nexus restart ${agent}" from a shell in its project that has ${them}.`;
}

/** The notice of a turn that waits for them. */
export function waitsFor(subagents: number): { text: string; subagents: number } {
  return { text: `It waits for ${someSubagents(subagents)}.`, subagents };
}

export function someSubagents(count: number): string {
  return count === 1 ? 'a subagent' : `${count} subagents`;
}
