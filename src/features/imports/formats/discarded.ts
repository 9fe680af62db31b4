/** KeePass and KeePassXC name their bin in the language that they ran in, and their CSV marks it in no other way. */
const BINS = new Set(
  `recycle bin|recycling bin|rubbish bin|wastebasket|trash|trash can|deleted items|recently deleted|papierkorb|corbeille
  papelera|papelera de reciclaje|paperera|paperera de reciclatge|papeleira|papeleira de reciclaxe|zakarrontzia|cestino
  lixeira|reciclagem|caixote da reciclagem|prullenbak|prullenmand|papperskorg|papperskorgen|papirkurv|papirkurven
  papirkorg|skraldespand|ruslafata|roskakori|prügikast|atkritne|miskaste|šiukšlinė|šiukšliadėžė|kosz|koš|kôš
  odpadkový kôš|koš za smeće|smeće|korpa za otpatke|kanta za otpatke|lomtár|kuka|coș de gunoi|coș de reciclare
  coșul de gunoi|kosh|kosh riciklimesh|geri dönüşüm kutusu|çöp kutusu|корзина|кошик|смітник|сметніца|кошче
  корпа за отпатке|канта за отпатке|κάδος ανακύκλωσης|καλάθι ανακύκλωσης|סל המיחזור|סל מיחזור|סל המחזור|סל מחזור
  سلة المهملات|سلة المحذوفات|سطل بازیافت|سطل زباله|रीसायकल बिन|ถังขยะ|thùng rác|tong sampah|keranjang sampah
  tempat sampah|tong kitar semula|回收站|回收桶|資源回收筒|資源回收桶|垃圾桶|ゴミ箱|ごみ箱|휴지통`
    .split(/\||\n\s*/)
    .map(plain),
);

/**
 * Whether a row lies in its manager's trash or archive.
 *
 * @param folder Its path, such as `Root/Recycle Bin/Work`.
 * @param marks Its cells that hold a flag or a date if it was deleted or archived.
 */
export function isDiscarded(folder: string, marks: string[]): boolean {
  const isSet = (mark: string): boolean => !/^(?:|0|no|n|null|none|false|falsch|faux|falso|onwaar)$/i.test(mark);
  return marks.some(isSet) || folder.split(/[/\\]/).some((name) => BINS.has(plain(name)));
}

function plain(name: string): string {
  return name.normalize('NFKD').replace(/\p{M}/gu, '').trim().toLowerCase();
}
