"""The names of the months, as dates in some twenty languages spell and shorten them."""

_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia января янв"
    " січня ocak ιανουαρίου ledna ianuarie tammikuuta gener",
    "february feb februar février fév févr fevrier febrero fevereiro fev febbraio februari lutego февраля"
    " фев лютого şubat φεβρουαρίου února februarie helmikuuta febrer",
    "march mar märz mär mrz maerz mars marzo março maart maret marts marca марта мар березня mart μαρτίου"
    " března martie maaliskuuta març",
    "april apr avril avr abril abr aprile kwietnia апреля апр квітня nisan απριλίου dubna aprilie huhtikuuta",
    "may mai mayo maio maggio mag mei maj maja мая травня mayıs μαΐου května toukokuuta maig",
    "june jun juni juin junio junho giugno giu czerwca июня июн червня haziran ιουνίου června iunie"
    " kesäkuuta juny",
    "july jul juli juillet juil julio julho luglio lug lipca июля июл липня temmuz ιουλίου července iulie"
    " heinäkuuta juliol",
    "august aug août aout agosto ago augustus agustus augusti sierpnia августа авг серпня ağustos"
    " αυγούστου srpna elokuuta agost",
    "september sep sept septembre septiembre setembro set settembre września сентября сен вересня eylül"
    " σεπτεμβρίου září septembrie syyskuuta setembre",
    "october oct oktober okt octobre octubre outubro out ottobre ott października октября окт жовтня ekim"
    " οκτωβρίου října octombrie lokakuuta",
    "november nov novembre noviembre novembro listopada ноября ноя листопада kasım νοεμβρίου listopadu"
    " noiembrie marraskuuta",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre desember grudnia декабря дек"
    " грудня aralık δεκεμβρίου prosince decembrie joulukuuta desembre",
)
MONTHS = {name: month for month, names in enumerate(_NAMES, 1) for name in names.split()}
