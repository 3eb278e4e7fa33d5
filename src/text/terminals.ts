import { NexusError } from '../protocol/errors.js';

export function noTerminalOf(label: string): NexusError {
  return new NexusError(
    'not_possible',
    `${label} is headless, so it has no terminal. Watch it with "nexus log ${label} --follow".`,
  );
}
