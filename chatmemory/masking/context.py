"""Reads the words around a number whose shape alone doesn't say what it is."""

import re

from chatmemory.masking.kinds import Kind

HARMLESS = "HARMLESS"
_REACH_BEFORE, _REACH_AFTER = 40, 30

# Korean words take particles, so they match anywhere; English ones match whole.
_WORDS = {
    HARMLESS: (
        r"(?:주문|송장|운송장|등기|예약|예매|접수|승인|거래|일련|제품|상품|모델|시리얼|쿠폰|수험|사건|인증|추적|배송|택배|티켓|"
        r"발권|고객|회원|당첨|복권|로또|특허|문서|관리|사업자(?:등록)?) ?(?:번호|넘버|코드)|송장|주문(?![한했하해할])|"
        r"택배(?![비값]| ?기사| ?아저씨)|배송(?![비료]| ?기사)|바코드|쿠폰|기프티콘|상품권|시리얼|코드|학번|사번|품번|점수|스코어|"
        r"기록|조회수|경험치|체력|데미지|전투력|잔액|잔고|좌표|버전|타임스탬프|시드|원주율|로또|정답|소수|인구",
        r"(?:order|tracking|invoice|ticket|booking|confirmation|reference|ref|serial|case|model|part|receipt)"
        r"(?: (?:number|no|id))?|isbn(?:-?1[03])?|barcode|ean|upc|sku|imei|uid|coupon|voucher|code|key|score[ds]?|"
        r"seed|version|build|timestamp|epoch|unix|balance|fedex|usps|dhl|package|parcel|population|prime|pi|damage|"
        r"lottery|coordinates|digits of|max|int|integer",
    ),
    Kind.REGISTRATION.name: (
        r"(?:주민|외국인) ?(?:등록)? ?(?:번호|증)|주민 ?등록|민번|민증|등본|신분증|뒷자리",
        r"(?:resident|registration|social security)(?: number)?|rrn|ssn|arc",
    ),
    Kind.CARD.name: (
        r"카드(?!값| ?게임)(?: ?번호)?|법카|신카|체카|아멕스|비자",
        r"(?:card|visa|mastercard|amex|debit|credit|cc)(?: number)?",
    ),
    Kind.ACCOUNT.name: (
        r"계좌(?: ?번호)?|통장|은행|뱅크|입금|송금|이체|예금|적금|농협|신협|수협|축협|새마을|금고|우체국|증권|국민|신한|카뱅|케뱅|"
        r"토스|씨티|(?:우리|하나|기업|제일|산업|부산|대구|광주|전북|경남)(?=[ :]{0,2}(?:\d|$))",
        r"(?:account|acct|a/c|routing|checking|savings)(?: number)?|bank|wire|transfer|deposit|iban|kb|nh|ibk|"
        r"shinhan|woori|kookmin|hana|nonghyup|kakaobank|toss|chase|wells fargo",
    ),
    Kind.PHONE.name: (
        r"전화(?: ?번호)?|전번|폰(?: ?번호)?|연락|문자|팩스|왓츠앱|직통|(?<![가-힣])(?:내|제|새)? ?번호",
        r"(?:tele)?phone|tel|call(?:ed|ing|s)?|text(?:ed|ing)?|cell|mobile|landline|fax|dial|ring|whatsapp|reach|"
        r"contact|hmu|(?:my|his|her|their|our|new|old|\w+'s) number",
    ),
}
# Capitals in square brackets are a placeholder, which must not explain the next number.
_CUE = re.compile(
    r"\[[A-Z_]+\]|" + "|".join(rf"(?P<{name}>{ko}|(?<![a-z])(?:{en})(?![a-z]))" for name, (ko, en) in _WORDS.items()),
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[원점개명번회보건년초살배위톤만억조%]| (?:원|점|개|명)(?![래하심인])| ?(?:달러|엔화|유로|골드|포인트|코인|바이트|미터|킬로)|"
    r" ?(?:won|krw|usd|dollars?|bucks|euros?|yen|gold|coins|points?|pts|xp|hp|views|steps|people|times|years|"
    r"seconds|bytes|miles|km|kg|ms)(?![a-z'])",
    re.IGNORECASE,
)


def topic(text: str, start: int, end: int) -> str | None:
    """The name of a kind, or HARMLESS, going by the nearest telling word before the number, or else after it."""
    before = _cues(text, max(0, start - _REACH_BEFORE), start)
    if before:
        return before[-1]
    return next(iter(_cues(text, end, end + _REACH_AFTER)), None)


def is_quantity(text: str, start: int, end: int) -> bool:
    """Whether a currency sign, a unit or a sum makes the number an amount."""
    signs = ("$", "₩", "€", "£", "¥", "= ", "* ", "×", "× ")
    return text.endswith(signs, 0, start) or _UNIT.match(text, end) is not None


def _cues(text: str, start: int, end: int) -> list[str]:
    return [match.lastgroup for match in _CUE.finditer(text, start, end) if match.lastgroup]
