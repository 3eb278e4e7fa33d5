import { Flags } from '@oclif/core';
import { parse } from 'shell-quote';
import untildify from 'untildify';
import type { ConnectOptions } from '../client/options.js';
import { NexusError } from '../protocol/errors.js';
import type { Output } from './output.js';

export const MACHINE = 'The name of a machine.';

export const INSTALL_FLAG = {
  install: Flags.boolean({
    description: 'Copy this Nexus to ~/.local/share/nexus over there, and use that copy. It needs Node there.',
  }),
};

export function connecting(out: Output, { install }: { install: boolean }): ConnectOptions {
  return { install, foreground: process.stdin.isTTY, onProgress: (text) => out.note(text) };
}

/** Quotes work as in a shell, and `~/` is the home here. All else stays text. */
export function splitCommand(text: string): string[] {
  const refuse = (why: string): NexusError => new NexusError('bad_usage', `--command ${why}`);
  const bare = text.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, '');
  if (/['"]/.test(bare)) throw refuse('has a quote that is not closed. Close it.');
  const [special] = /[|&;<>()`$#]/.exec(bare) ?? [];
  if (special) throw refuse(`is not run by a shell, so its "${special}" would do nothing. Quote it, or use a script.`);
  // shell-quote would expand a variable in double quotes.
  const words = parse(text.replaceAll('$', '\0')).map((word) =>
    typeof word === 'string' ? word : 'pattern' in word ? word.pattern : '',
  );
  if (!words[0]) throw refuse('is empty. Give a prefix that runs a program over there, such as "podman exec -i work".');
  return words
    .map((word) => word.replaceAll('\0', '$'))
    .map((word) => (word.startsWith('~/') ? untildify(word) : word));
}
