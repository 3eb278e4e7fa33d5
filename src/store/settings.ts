import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { paths } from '../install/home.js';
import { messageOf } from '../protocol/errors.js';
import { launchOptions, UNATTENDED_OPTIONS, type Unattended } from '../protocol/launch-options.js';
import { settings, type Settings } from '../protocol/settings.js';
import { mentions, readTomlFile } from './toml-file.js';

const LIVE_OPTIONS = launchOptions().filter(({ key }) => UNATTENDED_OPTIONS.some((each) => each === key));

/** The user's settings. An invalid edit keeps the last good ones. */
export class SettingsFile {
  readonly #defaults = settings.parse({});
  current: Settings = this.#defaults;
  error: string | null = null;
  /** The file is invalid and seems to set `forbid`. A slip elsewhere in it must not lift that. */
  forbidUnread = false;

  constructor(
    private readonly home: string,
    /** Hears of a change to what is `unattended`, after the first reading. */
    private readonly onChange?: () => void,
  ) {
    this.#read();
  }

  get unattended(): Unattended {
    const values: Record<string, unknown> = this.current;
    return Object.fromEntries(LIVE_OPTIONS.map(({ key, settingKey }) => [key, values[settingKey]]));
  }

  reload(): void {
    const before = this.unattended;
    this.#read();
    if (!isDeepStrictEqual(before, this.unattended)) this.onChange?.();
  }

  #read(): void {
    const path = paths.settings(this.home);
    try {
      this.current = existsSync(path) ? readTomlFile(path, settings) : this.#defaults;
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.forbidUnread = this.error !== null && mentions(path, /^[^#\n]*\bforbid\W?\s*=/im);
  }
}
