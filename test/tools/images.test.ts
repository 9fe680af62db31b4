import { crc32, deflateSync } from 'node:zlib';
import { imageMeta } from 'image-meta';
import { expect, test } from 'vitest';
import { useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';

const gateway = useGateway();

function chunk(type: string, data: Buffer) {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  whole.writeUInt32BE(data.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** A black PNG, with as many rows of pixels as are given. */
function png(width: number, height: number, rows = height) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const pixels = deflateSync(Buffer.alloc((width + 1) * rows));
  const chunks = [chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

const FILES = {
  '/small.png': png(40, 30),
  '/wide.png': png(9000, 300),
  '/dot.gif': Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64'),
  '/bomb.png': png(60_000, 60_000, 1),
  '/cut.png': png(9000, 300).subarray(0, 40),
};
const NOISE = `<body style="margin:0"><canvas width="1280" height="800"></canvas>
  <button style="position:fixed;left:1200px;top:740px;width:60px;height:40px" onclick="this.textContent='Hit'">Go</button>
  <script>
    const noise = new ImageData(1280, 800);
    let seed = 1;
    noise.data.forEach((_, place) => (noise.data[place] = place % 4 === 3 ? 255 : (seed = (seed * 48271) % 2147483647) % 256));
    document.querySelector('canvas').getContext('2d').putImageData(noise, 0, 0);
  </script>`;

async function atGallery() {
  const site = await using(
    serve(({ url }, response) =>
      response.writeHead(200, { 'content-type': FILES[url] ? 'image/png' : 'text/html' }).end(FILES[url] ?? NOISE),
    ),
  );
  const { agent, tool } = await gateway.connect({ url: site.url });
  const client = await using(gateway.mcp(agent.token));
  const call = async (name: string, input: object) => {
    const result = await client.callTool({ name, arguments: input });
    const [{ text }, image] = result.content;
    const bytes = image && Buffer.from(image.data, 'base64');
    return {
      text,
      bytes,
      mimeType: image?.mimeType,
      ...(bytes && imageMeta(bytes)),
      size: JSON.stringify(result).length,
    };
  };
  return { site, tool, call, read: (path: string) => call('authenticated_fetch', { url: site.url + path }) };
}

test('an image is scaled or converted only if models would refuse it, and a program gets it as it is', async () => {
  const { site, tool, read } = await atGallery();
  expect((await read('/small.png')).bytes).toEqual(FILES['/small.png']);
  expect(await read('/wide.png')).toMatchObject({
    width: 2000,
    height: 67,
    text: expect.stringMatching(/^Kept as file2.*scaled from 9000 by 300 pixels to 2000 by 67\.$/s),
  });
  expect(await read('/dot.gif')).toMatchObject({ mimeType: 'image/png', type: 'png' });
  const { image } = await tool('authenticated_fetch', { url: `${site.url}/wide.png` });
  expect(image.data).toBe(FILES['/wide.png'].toString('base64'));
});

test('an image that cannot be shown is an error, which still names its file', async () => {
  const { read } = await atGallery();
  expect((await read('/bomb.png')).text).toMatch(/^response_too_large: .*60000 by 60000.*Kept as file1/s);
  expect((await read('/cut.png')).text).toMatch(/^unreadable_content: .*damaged/);
});

test('a screenshot that does not compress stays under 1 MB, and keeps the pixels that `at` counts in', async () => {
  const { site, call } = await atGallery();
  await call('browser_open', { url: site.url });
  const picture = await call('browser_screenshot', { labels: true });
  expect(picture).toMatchObject({ mimeType: 'image/jpeg', width: 1280, height: 800 });
  expect(picture.size).toBeLessThan(1_000_000);
  expect((await call('browser_act', { steps: [{ action: 'click', at: [1230, 760] }] })).text).toContain('Hit');
});
