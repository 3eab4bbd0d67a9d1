/** Uses the playground as a person would, and reads what it shows. */
import { readFileSync } from 'node:fs';
import { deflateRawSync } from 'node:zlib';
import { decode } from 'fast-png';
import type { BrowserContext, Page } from 'playwright-core';
import type { Settings } from '../../../playground/settings.ts';

export const fragmentOf = (data: unknown): string => deflateRawSync(JSON.stringify(data)).toString('base64url');

export class Visitor {
  /** Script errors, dialogs, and requests to other hosts. */
  readonly mishaps: string[] = [];
  page!: Page;

  constructor(private readonly address: string) {}

  async arrive(context: BrowserContext, fragment = ''): Promise<this> {
    this.page = await context.newPage();
    this.page.on('pageerror', (error) => this.mishaps.push(String(error)));
    this.page.on('console', (message) => message.type() === 'error' && this.mishaps.push(message.text()));
    this.page.on('request', (request) => request.url().startsWith(this.address) || this.mishaps.push(request.url()));
    this.page.on('dialog', (dialog) => {
      this.mishaps.push(`a dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await this.page.goto(`${this.address}#${fragment}`);
    await this.settle();
    return this;
  }

  async settle(): Promise<void> {
    await this.page.waitForFunction(() => document.querySelector('[aria-busy=true]') === null, null, { polling: 10 });
  }

  /** Follows a link, to settings or to a raw fragment, and waits until the page has replaced it by its own. */
  async follow(link: Partial<Settings> | string): Promise<void> {
    const hash = `#${typeof link === 'string' ? link : fragmentOf({ ...link, unknown: 'is dropped' })}`;
    await this.page.evaluate((hash) => location.replace(hash), hash);
    await this.page.waitForFunction((hash) => location.hash !== hash, hash, { polling: 10 });
    await this.settle();
  }

  async click(selector: string): Promise<void> {
    await this.page.click(selector);
    await this.settle();
  }

  async choose(selector: string, option: string | { index: number }): Promise<void> {
    await this.page.selectOption(selector, option);
    await this.settle();
  }

  texts(selector: string): Promise<string[]> {
    return this.page.locator(selector).allTextContents();
  }

  async text(selector: string): Promise<string> {
    return (await this.texts(selector)).join('\n');
  }

  async save(): Promise<Buffer> {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.page.click('#save')]);
    return readFileSync(await download.path());
  }

  /** The colours on the screen, so that a canvas which is the wrong way up shows. */
  async picture(): Promise<number[]> {
    const clip = (await this.page.locator('#picture').boundingBox())!;
    return [...decode(await this.page.screenshot({ clip })).data];
  }
}
