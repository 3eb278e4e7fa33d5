import { printable } from './strings.js';

/** One entry of the daemon's log. */
export function logLine(level: string, message: string): string {
  return `${new Date().toISOString()} ${level} ${printable(message)}`;
}
