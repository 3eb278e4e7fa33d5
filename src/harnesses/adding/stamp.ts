// The last line of a manifest that `harness add` wrote. It tells what that was made from, and whether it was edited.
import { createHash } from 'node:crypto';

const STAMP = /^# Written by "nexus harness add" \((\w+) (\w+)\)\. You may edit it\.\r?\n?/m;

export function fingerprint(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

export function stamped(text: string, origin: string): string {
  const body = `${text.trimEnd()}\n\n`;
  return `${body}# Written by "nexus harness add" (${origin} ${fingerprint(body)}). You may edit it.\n`;
}

export function readStamp(text: string): { origin: string; edited: boolean } | undefined {
  const [, origin, print] = STAMP.exec(text) ?? [];
  return origin ? { origin, edited: fingerprint(text.replace(STAMP, '')) !== print } : undefined;
}
