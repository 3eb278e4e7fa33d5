// `name@machine`. Within a daemon, a far party's id is `session id@machine id`.
import { NexusError } from './errors.js';

export const MACHINE_NAME = /^[a-z][a-z0-9_-]{0,31}$/;
export const MACHINE_ID = /^n_[a-z0-9]{12}$/;
/** In `on`, the machine that the command runs on. */
export const THIS_MACHINE = 'local';

export function addressOn(machine: string | null | undefined, name: string): string {
  return machine ? `${name}@${machine}` : name;
}

/** `machine` is undefined for a bare name. */
export function splitAddress(address: string): { name: string; machine?: string } {
  const at = address.indexOf('@');
  return at === -1 ? { name: address } : { name: address.slice(0, at), machine: address.slice(at + 1) };
}

export function isFar(address: string): boolean {
  return address.includes('@');
}

export function checkedMachineName(text: string): string {
  const name = text.toLowerCase();
  if (name === THIS_MACHINE || name.startsWith('n_'))
    throw new NexusError('bad_usage', `The name "${name}" is reserved. Choose another.`);
  if (MACHINE_NAME.test(name)) return name;
  throw new NexusError(
    'bad_usage',
    `${JSON.stringify(text.slice(0, 40))} is not a valid name for a machine. Use a letter, then up to 31 letters, digits, "-" or "_". The destination goes after the name.`,
  );
}
