// Small values as people read them.
import { oneLine } from './strings.js';

/** One line of at most that many characters. */
export function excerpt(text: string, length: number): string {
  const characters = [...oneLine(text.slice(0, length * 8))];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** The local time, with the date unless it is today's. */
export function moment(iso: string, now = new Date()): string {
  const local = (date: Date): string => new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  const [day, time = ''] = local(new Date(iso)).split('T');
  return local(now).startsWith(`${day}T`) ? time.slice(0, 5) : `${day} ${time.slice(0, 5)}`;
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

export function savedChanges(ref: string): string {
  return `The changes in its unfinished worktree are saved as ${ref}.`;
}
