import * as z from 'zod';
import { paths } from '../install/home.js';
import { keeping } from '../protocol/keeping.js';
import { replaceFile } from './durable.js';
import { HEADER } from './format.js';
import { readJsonFile } from './json-file.js';

const storedDevice = keeping({
  id: z.string(),
  name: z.string(),
  /** The SHA-256 of its token, which only the browser has. */
  hash: z.string(),
  pairedAt: z.iso.datetime(),
  lastSeen: z.iso.datetime(),
});

export type StoredDevice = z.infer<typeof storedDevice>;

export function readDevices(home: string): StoredDevice[] {
  return readJsonFile(home, paths.devices(home), z.object({ devices: z.array(storedDevice) }))?.devices ?? [];
}

export function writeDevices(home: string, devices: StoredDevice[]): void {
  replaceFile(paths.devices(home), [`${JSON.stringify({ ...HEADER, devices }, null, 2)}\n`]);
}
