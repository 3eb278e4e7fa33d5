import { existsSync } from 'node:fs';
import { paths } from '../install/home.js';
import { messageOf } from '../protocol/errors.js';
import { settings, type Settings } from '../protocol/settings.js';
import { mentions, readTomlFile } from './toml-file.js';

/** The user's settings. An invalid edit keeps the last good ones. */
export class SettingsFile {
  readonly #defaults = settings.parse({});
  current: Settings = this.#defaults;
  error: string | null = null;
  /** The file is invalid and seems to set `forbid`. A slip elsewhere in it must not lift that. */
  forbidUnread = false;

  constructor(private readonly home: string) {
    this.reload();
  }

  reload(): void {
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
