import { existsSync } from 'node:fs';
import { paths } from '../install/home.js';
import { messageOf } from '../protocol/errors.js';
import { settings, type Settings } from '../protocol/settings.js';
import { readTomlFile } from './toml-file.js';

/** The user's settings. An invalid edit keeps the last good ones. */
export class SettingsFile {
  readonly #defaults = settings.parse({});
  current: Settings = this.#defaults;
  error: string | null = null;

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
  }
}
