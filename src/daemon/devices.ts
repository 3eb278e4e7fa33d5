import { createHash } from 'node:crypto';
import { customAlphabet, nanoid } from 'nanoid';
import { NexusError } from '../protocol/errors.js';
import { newId } from '../protocol/ids.js';
import { LIMITS } from '../protocol/limits.js';
import type { Device } from '../protocol/web.js';
import { readDevices, writeDevices, type StoredDevice } from '../store/devices.js';
import { excerpt } from '../text/words.js';
import type { Events } from './events.js';

/** 80 bits that can be typed, with no letter that passes for a digit. */
const newCode = customAlphabet('0123456789abcdefghjkmnpqrstvwxyz', 16);
const TOKEN_LENGTH = 43;
const MINUTE_MS = 60_000;

/** Who may use the web page. Secrets are looked up by their hashes, so the time that it takes gives none away. */
export class Devices {
  #all: StoredDevice[];
  /** When each lapses. They are never stored. */
  readonly #codes = new Map<string, number>();

  constructor(
    private readonly home: string,
    private readonly events: Events,
  ) {
    this.#all = readDevices(home);
  }

  list(): Device[] {
    return this.#all.map(viewOf);
  }

  issueCode(): string {
    for (const [hash, lapses] of this.#codes) if (lapses <= Date.now()) this.#codes.delete(hash);
    const code = newCode();
    this.#codes.set(hashOf(code), Date.now() + LIMITS.pairingMinutes * MINUTE_MS);
    return code;
  }

  pair(code: string, name: string): Device & { token: string } {
    const given = hashOf(code.toLowerCase().replace(/[\s-]/g, ''));
    if ((this.#codes.get(given) ?? 0) <= Date.now())
      throw new NexusError(
        'bad_token',
        `That code is wrong, used or more than ${LIMITS.pairingMinutes} minutes old. Run "nexus web" for another.`,
      );
    const [token, now] = [nanoid(TOKEN_LENGTH), new Date().toISOString()];
    const device = { id: newId('d'), name: excerpt(name, 40), hash: hashOf(token), pairedAt: now, lastSeen: now };
    this.#save([...this.#all, device]);
    this.#codes.delete(given);
    this.events.emit('device', 'device_paired', viewOf(device));
    return { ...viewOf(device), token };
  }

  /** `onFault` hears of a visit that could not be noted, which keeps nobody out. */
  check(token: string, onFault: (error: unknown) => void): Device {
    const given = hashOf(token);
    const device = this.#all.find(({ hash }) => hash === given);
    if (!device) throw new NexusError('bad_token', 'This browser is not paired. Run "nexus web" for a link.');
    if (Date.now() - Date.parse(device.lastSeen) > MINUTE_MS) {
      device.lastSeen = new Date().toISOString();
      try {
        this.#save(this.#all);
      } catch (error) {
        onFault(error);
      }
    }
    return viewOf(device);
  }

  revoke(id: string): Device {
    const device = this.#all.find((each) => each.id === id.trim().toLowerCase());
    if (!device)
      throw new NexusError(
        'no_such_device',
        `There is no device ${JSON.stringify(excerpt(id, 40))}. "nexus web devices" lists their ids.`,
      );
    this.#save(this.#all.filter((each) => each !== device));
    this.events.emit('device', 'device_revoked', viewOf(device));
    return viewOf(device);
  }

  #save(all: StoredDevice[]): void {
    writeDevices(this.home, all);
    this.#all = all;
  }
}

function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

function viewOf({ id, name, pairedAt, lastSeen }: StoredDevice): Device {
  return { id, name, pairedAt, lastSeen };
}
