import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { importBundle } from '../../install/build.js';
import type * as WebBundle from '../../cli/web.js';

export class Web extends NexusCommand {
  static override summary = 'Serve a page that shows what needs you, made for a phone.';
  static override description =
    'It prints a link that pairs a browser, listens on loopback only, and runs until Ctrl-C. If the page is served already, it prints a new link and exits.';
  static override examples = ['nexus web', 'nexus web --port 8400'];
  static override flags = {
    port: Flags.integer({
      min: 0,
      max: 65_535,
      helpValue: 'PORT',
      description: 'The port to listen on. 0 takes a free one. Default: the setting web.port.',
    }),
    pair: Flags.boolean({ default: true, allowNo: true, description: 'Print a pairing link. This is the default.' }),
    service: Flags.string({ hidden: true, description: 'The file of the service that runs this.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Web);
    const { runWeb } = (await importBundle('web.js')) as typeof WebBundle;
    await runWeb(this, flags);
  }
}
