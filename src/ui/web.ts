import type { Device } from '../protocol/web.js';
import type { Paint } from '../text/paint.js';
import { oneLine } from '../text/strings.js';
import { moment } from '../text/words.js';
import { table } from './table.js';

export function deviceLine({ id, name }: Device, fate: 'paired' | 'revoked'): string {
  return oneLine(`The device ${id} (${name}) is ${fate}.`);
}

export function deviceTable(devices: Device[], paint: Paint): string {
  if (devices.length === 0) return 'No device is paired. "nexus web" prints a link that pairs one.';
  return table([
    ['ID', 'DEVICE', 'PAIRED', 'LAST SEEN'].map((title) => paint('dim', title)),
    ...devices.map(({ id, name, pairedAt, lastSeen }) => [id, oneLine(name), moment(pairedAt), moment(lastSeen)]),
  ]);
}
