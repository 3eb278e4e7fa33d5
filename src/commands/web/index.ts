import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { importBundle } from '../../install/build.js';
import type * as WebBundle from '../../cli/web.js';

export class Web extends NexusCommand {
  static override summary = 'Serve a page for your phone that shows what needs you, and print a link that pairs it.';
  static override description =
    'It listens on loopback only, and runs until Ctrl-C. If the page is served already, it prints a new link and exits.';
  static override examples = ['nexus web', 'nexus web --port 8400'];
  static override flags = {
    port: Flags.integer({ min: 0, max: 65_535, description: 'Default: the setting web.port. 0 takes a free one.' }),
    pair: Flags.boolean({ default: true, allowNo: true, description: 'Print a pairing link. A service does not.' }),
    service: Flags.string({ hidden: true, description: 'The file of the service that runs this.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Web);
    const { runWeb } = (await importBundle('web.js')) as typeof WebBundle;
    await runWeb(this, flags);
  }
}
