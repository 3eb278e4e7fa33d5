import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { paths } from '../install/home.js';
import { keeping } from '../protocol/keeping.js';
import { parseJson } from '../system/json.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

const storedDevice = keeping({
  id: z.string(),
  name: z.string(),
  /** The SHA-256 of its token, which only the browser has. */
  hash: z.string(),
  pairedAt: z.iso.datetime(),
  lastSeen: z.iso.datetime(),
});

const deviceFile = z.object({ devices: z.array(storedDevice) });

export type StoredDevice = z.infer<typeof storedDevice>;

export function readDevices(home: string): StoredDevice[] {
  return readJsonFile(home, paths.devices(home), deviceFile)?.devices ?? [];
}

/** For a process other than the daemon, which is to change nothing. A file that cannot be read has none. */
export function peekDevices(home: string): StoredDevice[] {
  try {
    return deviceFile.parse(parseJson(readFileSync(paths.devices(home), 'utf8'))).devices;
  } catch {
    return [];
  }
}

export function writeDevices(home: string, devices: StoredDevice[]): void {
  writeJsonFile(paths.devices(home), { devices }, 2);
}
