// A developer's proxy must reach neither the commands that tests start nor the browsers that drive the console.
for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
